using System;
using System.Linq;
using Newtonsoft.Json.Linq;
using Offbook.Core;
using UnityEngine;

namespace Offbook
{
    /// <summary>Plays an Offbook actor's body, face and speech on this Humanoid.</summary>
    [AddComponentMenu("Offbook/Offbook Actor")]
    [DisallowMultipleComponent]
    public sealed partial class OffbookActor : MonoBehaviour
    {
        const float DrawingS = 0.03f; // from LateUpdate to the screen: about two frames

        [Tooltip("The actor's id or display name on the server.")]
        public string actor = "ada";

        [Tooltip("The address that `offbook serve` printed.")]
        public string server = "127.0.0.1:8760";

        [Tooltip("Only if the server printed one. It is saved in the scene as plain text.")]
        public string token = "";

        [Tooltip("What the actor moves. Your Animator keeps the rest.")]
        public BodyParts parts = BodyParts.All;

        [Tooltip("Your game moves this object, and the actor's feet step to keep up.")]
        public bool engineOwnsRoot;

        [Tooltip("Where the stage's origin lies. With none, it is the world's.")]
        public Transform stage;

        [Tooltip("Whether the speech is heard.")]
        public bool speaks = true;

        [Tooltip("A source for the speech alone. With none, one is made at the head.")]
        public AudioSource voiceSource;

        [Tooltip("Seconds behind the server. Raise it if the motion stutters.")]
        [Range(0, FrameBuffer.LongestDelayS)]
        public float delay = 0.05f;

        [Tooltip("Seconds to add to the sound alone. Raise it if the lips are late.")]
        [Range(-0.1f, 1)]
        public float soundDelay;

        readonly ActorPose pose = new ActorPose();
        string joinedServer, joinedToken, lastLogged, liveStatus;
        Animator animator;
        HumanoidBody body;
        BlendShapeFace face;
        RootReport rootReport;
        Voice voice;
        VoiceOutput output;
        AudioSource madeSource;

        /// <summary>In words: what is playing, or why nothing moves.</summary>
        public string Status { get; private set; } = "It connects in Play mode, while it is enabled.";

        public bool IsLive { get; private set; }

        /// <summary>Shared with the other actors of the same server. Null while this is disabled.</summary>
        public Connection Connection { get; private set; }

        /// <summary>What is being shown, or null.</summary>
        public ActorPose Pose => IsLive ? pose : null;

        Vector3 StageOrigin => stage != null ? stage.position : Vector3.zero;
        Quaternion StageTurn => stage != null ? stage.rotation : Quaternion.identity;

        void OnEnable()
        {
            Application.runInBackground = true; // or all would freeze while you give cues from another window
            animator = GetComponentInChildren<Animator>();
            face = null;
            Join();
        }

        void OnDisable()
        {
            Leave();
            IsLive = false;
            Status = "It is disabled.";
        }

        void Update()
        {
            if (server != joinedServer || token != joinedToken)
            {
                Leave();
                Join();
            }
            Connection?.Want(this, actor);
            Connection?.Poll();
        }

        // After the Animator, so that the parts left to it are already in place.
        void LateUpdate()
        {
            if (Connection == null) return;
            voice.Actor = actor;
            string problem = RigProblem() ?? Connection.Problem ?? ReadPose();
            Tell(problem);
            if (!IsLive) return;

            if (body == null || body.Actor != pose.Member) Fit();
            Status = parts == BodyParts.None ? "Parts is set to none, so nothing moves." : liveStatus;
            Vector3 origin = StageOrigin, up = StageTurn * Vector3.up;
            // The server's floor is flat, so the engine's steps and slopes are added here.
            if (engineOwnsRoot) origin += up * Vector3.Dot(animator.transform.position - origin, up);
            body.Show(pose, parts, origin, StageTurn, !engineOwnsRoot);
            if ((parts & BodyParts.Face) != 0) face.Show(pose);
            ReportRoot(engineOwnsRoot);
            Speak(speaks);
        }

        void Join()
        {
            joinedServer = server;
            joinedToken = token;
            body = null;
            try
            {
                Connection = Connection.Acquire(server, token);
            }
            catch (FormatException error)
            {
                Tell(error.Message);
                return;
            }
            voice = new Voice { Actor = actor };
            Connection.Feed.Add(voice);
            Connection.EventReceived += Hear;
        }

        void Leave()
        {
            if (Connection == null) return;
            ReportRoot(false);
            Speak(false);
            Connection.EventReceived -= Hear;
            Connection.Feed.Remove(voice);
            Connection.Want(this, null);
            Connection.Release();
            Connection = null;
        }

        string RigProblem()
        {
            if (animator == null) return "There is no Animator here. Put this component on the character's root.";
            if (!animator.isHuman) return "The character is not a Humanoid. In its model's Rig tab, set Animation Type to Humanoid.";
            if (!animator.hasTransformHierarchy) return "The bones are hidden. In the model's Rig tab, turn off Optimize Game Objects.";
            return null;
        }

        string ReadPose()
        {
            Feed feed = Connection.Feed;
            if (pose.Read(feed.Frames, actor, feed.Clock.StageS(FrameClock.LocalS) - delay)) return null;
            Cast cast = feed.Cast;
            if (cast == null || cast.IdOf(actor) != null) return "Connecting to the first frame.";
            string others = string.Join(", ", cast.Everyone.Take(10).DefaultIfEmpty("nobody"));
            return $"\"{actor}\" is not on stage, which has {others}. Change Actor, or send an `enter` cue.";
        }

        void Tell(string problem)
        {
            IsLive = problem == null;
            if (!IsLive) Status = problem;
            if (!IsLive && problem != lastLogged && !problem.StartsWith("Connecting", StringComparison.Ordinal))
                Debug.LogWarning("Offbook: " + problem, this);
            lastLogged = problem;
        }

        void Fit()
        {
            body = new HumanoidBody(animator, pose.Member);
            face = face ?? new BlendShapeFace(animator, pose.Member.Cast.FaceChannels);
            liveStatus = $"Playing {pose.Member.Name}. {face.Summary}";
        }

        void ReportRoot(bool owned)
        {
            if (rootReport != null && (!owned || rootReport.Actor != pose.Member.Id))
            {
                Connection.Send(new JObject { { "cue", "pose" }, { "actor", rootReport.Actor }, { "weight", 0 } });
                rootReport = null;
            }
            if (!owned) return;
            rootReport = rootReport ?? new RootReport(pose.Member.Id);
            Vector3 forward = Quaternion.Inverse(StageTurn) * animator.transform.forward;
            JObject fields = rootReport.Due(OnStage(animator.transform.position).ToCore(), forward.ToCore(), StageClock.LocalS);
            if (fields != null) Cue("pose", fields);
        }

        Vector3 OnStage(Vector3 world) => Quaternion.Inverse(StageTurn) * (world - StageOrigin) / (body?.Scale ?? 1);

        void Speak(bool aloud)
        {
            if (aloud && output == null)
            {
                AudioSource source = voiceSource != null ? voiceSource : MakeSource();
                output = source.gameObject.AddComponent<VoiceOutput>();
                output.Begin(source, voice, Connection.Feed.Clock);
            }
            if (aloud) output.DelayS = delay + DrawingS + soundDelay;
            else if (!ReferenceEquals(output, null)) // even one that Unity has destroyed must stop listening
            {
                output.End();
                output = null;
                if (madeSource != null) Destroy(madeSource.gameObject);
            }
        }

        AudioSource MakeSource()
        {
            madeSource = new GameObject("Offbook Voice").AddComponent<AudioSource>();
            madeSource.transform.SetParent(animator.GetBoneTransform(HumanBodyBones.Head), false);
            madeSource.playOnAwake = false;
            madeSource.spatialBlend = 1;
            madeSource.minDistance = 5; // at full volume for any camera that can see the lips
            return madeSource;
        }
    }
}
