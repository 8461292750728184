using System;
using Newtonsoft.Json.Linq;
using Offbook.Core;
using UnityEngine;

namespace Offbook
{
    // What scripts call. Each cue gives its id, which comes back in its events, or null if there is no server.
    public sealed partial class OffbookActor
    {
        readonly string idPrefix = "unity-" + Guid.NewGuid().ToString("N").Substring(0, 8) + "-";
        long cuesSent;

        /// <summary>This actor's events, and the refusals of its cues, on the main thread.</summary>
        public event Action<JObject> EventReceived;

        /// <summary>Any cue, for this actor.</summary>
        public string Cue(string cue, JObject fields = null)
        {
            var message = fields == null ? new JObject() : new JObject(fields);
            message["cue"] = cue;
            message["actor"] = Connection?.Feed.Cast?.Find(actor)?.Id ?? actor;
            if (message["id"] == null) message["id"] = idPrefix + ++cuesSent;
            return Connection != null && Connection.Send(message) ? (string)message["id"] : null;
        }

        public string Say(string text) => Cue("say", new JObject { { "text", text } });

        public string Hush() => Cue("hush");

        public string Feel(string emotion, float intensity = 0.7f, bool hold = false) =>
            Cue("feel", new JObject { { "emotion", emotion }, { "intensity", intensity }, { "hold", hold } });

        public string Gesture(string gesture) => Cue("gesture", new JObject { { "name", gesture } });

        public string WalkTo(Vector3 world) => Cue("walk", new JObject { { "to", Point(world) } });

        public string LookAt(Vector3 world) => Cue("look", new JObject { { "target", Point(world) } });

        /// <summary>A place in Unity's world, as a cue takes it.</summary>
        public JArray Point(Vector3 world)
        {
            Vector3 onStage = OnStage(world);
            System.Numerics.Vector3 point = Handedness.Point(onStage.x, onStage.y, onStage.z);
            return new JArray(point.X, point.Y, point.Z);
        }

        void Hear(JObject message)
        {
            bool sentHere = message["id"]?.ToString().StartsWith(idPrefix, StringComparison.Ordinal) ?? false;
            if (sentHere && (string)message["event"] == "cue.failed" && (string)message["reason"] != "interrupted")
                Debug.LogWarning("Offbook: " + message["error"], this);
            string about = (string)message["actor"];
            if (sentHere || (about != null && about == Connection?.Feed.Cast?.Find(actor)?.Id)) EventReceived?.Invoke(message);
        }
    }
}
