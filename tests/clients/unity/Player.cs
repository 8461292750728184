// Runs OffbookActors on the stub as Unity would. Each line in is an order, and each line out is what a frame showed.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Threading;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;
using Offbook;
using UnityEngine;

static class Player
{
    const int Block = 1024;
    static readonly Dictionary<string, OffbookActor> Actors = new Dictionary<string, OffbookActor>();
    static readonly List<OffbookActor> Enabled = new List<OffbookActor>();

    static void Main()
    {
        var orders = new ConcurrentQueue<string>();
        new Thread(() => { for (string line; (line = Console.ReadLine()) != null;) orders.Enqueue(line); Environment.Exit(0); }).Start();
        UnityEngine.Debug.Warned = text => Write(new JObject { { "warning", text } });
        var clock = Stopwatch.StartNew();
        for (long blocks = 0; ; Thread.Sleep(20))
        {
            Time.frameCount++;
            Time.unscaledTimeAsDouble = clock.Elapsed.TotalSeconds;
            for (string order; orders.TryDequeue(out order);) Obey(JObject.Parse(order));
            foreach (OffbookActor actor in Enabled) Call(actor, "Update");
            foreach (OffbookActor actor in Enabled) Call(actor, "LateUpdate");
            foreach (OffbookActor actor in Enabled) Write(Look(actor));
            for (; blocks * Block < clock.Elapsed.TotalSeconds * AudioSettings.outputSampleRate; blocks++)
                foreach (OffbookActor actor in Actors.Values) Listen(actor);
        }
    }

    static void Obey(JObject order)
    {
        string name = (string)order["name"];
        if (order["nodes"] != null) Actors[name] = Build(name, order);
        OffbookActor actor = Actors[name];
        foreach (JProperty field in order["set"]?.Cast<JProperty>() ?? new JProperty[0])
        {
            FieldInfo info = typeof(OffbookActor).GetField(field.Name);
            info.SetValue(actor, info.FieldType == typeof(Transform)
                ? Place(new GameObject("Stage").transform, field.Value) : field.Value.ToObject(info.FieldType));
        }
        if (order["root"] != null) Place(actor.transform, order["root"]);
        if (order["bone"] != null) Place(actor.GetComponentsInChildren<Transform>(true).First(t => t.name == (string)order["bone"]["name"]), order["bone"]);
        if ((bool?)order["enabled"] == true) { Enabled.Add(actor); Call(actor, "OnEnable"); }
        if ((bool?)order["enabled"] == false) { Enabled.Remove(actor); Call(actor, "OnDisable"); }
        if (order["call"] == null) return;
        MethodInfo method = typeof(OffbookActor).GetMethod((string)order["call"]);
        object[] arguments = method.GetParameters().Select((parameter, index) =>
            index < order["with"].Count() ? Argument(order["with"][index], parameter.ParameterType) : parameter.DefaultValue).ToArray();
        Write(new JObject { { "name", name }, { "returned", (string)method.Invoke(actor, arguments) } });
    }

    static object Argument(JToken value, Type type) => type == typeof(Vector3) ? Vector(value) : value.ToObject(type);

    static OffbookActor Build(string name, JObject rig)
    {
        var root = new GameObject(name);
        Transform[] nodes = rig["nodes"].Select(node => Place(new GameObject((string)node["name"]).transform, node)).ToArray();
        for (int index = 0; index < nodes.Length; index++)
        {
            int parent = (int)rig["nodes"][index]["parent"];
            nodes[index].SetParent(parent < 0 ? root.transform : nodes[parent], false);
        }
        var animator = root.AddComponent<Animator>();
        var skeleton = nodes.Select(node => new SkeletonBone { name = node.name, position = node.localPosition, rotation = node.localRotation });
        animator.avatar = new Avatar { humanDescription = new HumanDescription { skeleton = skeleton.ToArray() } };
        foreach (JProperty bone in rig["humanoid"]) animator.Bones[(HumanBodyBones)Enum.Parse(typeof(HumanBodyBones), bone.Name)] = nodes[(int)bone.Value];
        root.AddComponent<SkinnedMeshRenderer>().sharedMesh = new Mesh { Shapes = rig["shapes"].ToObject<string[]>() };
        var actor = root.AddComponent<OffbookActor>();
        actor.EventReceived += message => Write(new JObject(message) { { "name", name } });
        return actor;
    }

    static JObject Look(OffbookActor actor)
    {
        var seen = new JObject { { "name", actor.name }, { "status", actor.Status }, { "live", actor.IsLive } };
        if (!actor.IsLive) return seen;
        seen["time"] = actor.Pose.TimeS;
        seen["ticks"] = new JArray(actor.Pose.TickBefore, actor.Pose.TickAfter);
        seen["root"] = Numbers(actor.transform);
        seen["bones"] = new JObject(actor.gameObject.GetComponent<Animator>().Bones.Select(bone => new JProperty(bone.Key.ToString(), Numbers(bone.Value))));
        seen["shapes"] = JObject.FromObject(actor.gameObject.GetComponent<SkinnedMeshRenderer>().Weights);
        return seen;
    }

    static void Listen(OffbookActor actor)
    {
        foreach (AudioSource source in actor.GetComponentsInChildren<AudioSource>(true).Where(source => source.isPlaying && source.loop))
        {
            float[] stereo = Enumerable.Range(0, 2 * Block).Select(index => source.clip.Data[index / 2 % source.clip.Data.Length]).ToArray();
            Call(source.gameObject.GetComponent<MonoBehaviour>(), "OnAudioFilterRead", stereo, 2);
            Write(new JObject { { "name", actor.name }, { "peak", stereo.Max(sample => Math.Abs(sample)) } });
        }
    }

    static Transform Place(Transform transform, JToken node)
    {
        float[] q = node["rotation"].ToObject<float[]>();
        transform.localPosition = Vector(node["position"]);
        transform.localRotation = new Quaternion(q[0], q[1], q[2], q[3]);
        transform.localScale = new Vector3(1, 1, 1) * (float)node["scale"];
        return transform;
    }

    static Vector3 Vector(JToken v) => new Vector3((float)v[0], (float)v[1], (float)v[2]);

    static JArray Numbers(Transform transform)
    {
        Vector3 p = transform.position;
        Quaternion q = transform.rotation;
        return new JArray(p.x, p.y, p.z, q.x, q.y, q.z, q.w);
    }

    static void Call(object script, string message, params object[] arguments) =>
        script.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(script, arguments);

    static void Write(JObject line) => Console.WriteLine(line.ToString(Formatting.None));
}
