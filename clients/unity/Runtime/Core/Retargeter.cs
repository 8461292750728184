using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;

namespace Offbook.Core
{
    /// <summary>Puts an actor's pose on a rig of any proportions, rest pose and bone axes.</summary>
    public sealed class Retargeter
    {
        const float SameBuild = 0.002f, HighestAnkle = 0.3f; // in leg lengths

        /// <summary>A bone that the rig has.</summary>
        public sealed class Bone
        {
            public string Name;
            public BodyParts Part;

            /// <summary>The nearest bone above it, or null for the hips.</summary>
            public string Parent;

            internal int[] TurnedBy; // the actor's bones that the rig lacks above it, and then its own
            internal Quaternion FromParent, InTPose;

            /// <summary>Its rotation from that of <see cref="Parent"/>, or for the hips from the stage.</summary>
            public Quaternion Rotation(ActorPose pose)
            {
                Quaternion turn = FromParent;
                foreach (int bone in TurnedBy) turn *= pose.Rotations[bone];
                return Quaternion.Normalize(turn * InTPose);
            }
        }

        public readonly Member Actor;

        /// <summary>Parents come first.</summary>
        public readonly List<Bone> Bones = new List<Bone>();

        /// <summary>The rig's units in a metre of the stage, so that its steps fit its legs.</summary>
        public readonly float Scale;

        readonly Vector3 hipsShift, lift;

        /// <param name="rest">The rig's joints by their VRM 1.0 names. It must have the 15 that VRM requires.</param>
        public Retargeter(IDictionary<string, Placement> rest, Member actor)
        {
            Actor = actor;
            var standing = new TPose(rest, actor);
            MatchBones(standing.Joints);

            Dictionary<string, Vector3> ours = standing.Joints.ToDictionary(pair => pair.Key, pair => pair.Value.Position);
            float leg = LegLength(ours);
            Scale = leg / LegLength(actor.Joints);
            // Riggers put the hips' own joint anywhere, so it is the tops of the legs that are matched.
            hipsShift = Scale * HipsToLegs(actor.Joints) - HipsToLegs(ours);

            // The server found the soles of the actor's own avatar from its skin. Another rig stands on its root.
            bool same = new[] { "leftLowerLeg", "leftHand", "head" }.All(bone =>
                Vector3.Distance(ours[bone] - ours["hips"], Scale * (actor.Joints[bone] - actor.Joints["hips"])) < SameBuild * leg);
            float ankle = Vector3.Dot(rest["leftFoot"].Position, standing.Up);
            if (!same && ankle > 0 && ankle < HighestAnkle * leg)
                lift = Vector3.UnitY * (ankle - Scale * actor.Joints["leftFoot"].Y);
        }

        /// <summary>On the stage, in the rig's units.</summary>
        public Vector3 HipsPosition(ActorPose pose) => Scale * pose.Hips + lift + pose.Rotations[0].Turn(hipsShift);

        /// <summary>The way that the hips face, about the vertical.</summary>
        public static Quaternion Heading(ActorPose pose) => Turns.Twist(pose.Rotations[0], Vector3.UnitY);

        void MatchBones(Dictionary<string, Placement> joints)
        {
            Cast cast = Actor.Cast;
            // Unity often takes a lock of hair for the jaw, and the face's shapes open the mouth.
            string[] players = cast.Bones.Select(name => joints.ContainsKey(name) && name != "jaw" ? name : null).ToArray();
            // The arms and neck hang from the top of the spine, so the rig's topmost bone must play it.
            string top = new[] { "upperChest", "chest", "spine" }.First(joints.ContainsKey);
            players[Array.IndexOf(cast.Bones, top)] = null;
            players[Array.IndexOf(cast.Bones, "upperChest")] = top;

            for (int index = 0; index < players.Length; index++)
            {
                if (players[index] == null) continue;
                var turnedBy = new List<int> { index };
                int above = cast.Parents[index];
                for (; above >= 0 && players[above] == null; above = cast.Parents[above]) turnedBy.Insert(0, above);
                Bones.Add(new Bone
                {
                    Name = players[index],
                    Part = BodyPart.Of(players[index]),
                    Parent = above < 0 ? null : players[above],
                    TurnedBy = turnedBy.ToArray(),
                    FromParent = above < 0 ? Quaternion.Identity : joints[players[above]].Rotation.Undone(),
                    InTPose = joints[players[index]].Rotation,
                });
            }
        }

        static float LegLength(Dictionary<string, Vector3> joints) =>
            Vector3.Distance(joints["leftUpperLeg"], joints["leftLowerLeg"]) + Vector3.Distance(joints["leftLowerLeg"], joints["leftFoot"]);

        static Vector3 HipsToLegs(Dictionary<string, Vector3> joints) =>
            (joints["leftUpperLeg"] + joints["rightUpperLeg"]) / 2 - joints["hips"];
    }
}
