using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;

namespace Offbook.Core
{
    /// <summary>A joint of a rig, in the space of the rig's root.</summary>
    public struct Placement
    {
        public Vector3 Position;
        public Quaternion Rotation;
    }

    /// <summary>
    /// Stands a rig as the actor stands in its T-pose. Limbs and fingers are laid along the actor's. The trunk,
    /// shoulders and feet stay as they were modelled, since their directions belong to the build and not to the pose.
    /// </summary>
    internal sealed class TPose
    {
        static readonly string[] Fingers = { "Index", "Middle", "Ring", "Little" };
        const float NoLengthM = 1e-4f;

        public readonly Dictionary<string, Placement> Joints;

        /// <summary>The direction that was up in the rig's own space.</summary>
        public readonly Vector3 Up;

        readonly Member actor;

        public TPose(IDictionary<string, Placement> rest, Member actor)
        {
            this.actor = actor;
            Joints = new Dictionary<string, Placement>(rest);
            Up = NearestAxis(Way("leftFoot", "head") + Way("rightFoot", "head"));
            Vector3 right = Way("leftUpperLeg", "rightUpperLeg") + Way("leftUpperArm", "rightUpperArm");
            Turn("hips", Turns.Axes(NearestAxis(right - Up * Vector3.Dot(right, Up)), Up).Undone());
            foreach (string side in new[] { "left", "right" })
            {
                Quaternion flat = Joints[side + "Foot"].Rotation;
                Lay(side, "UpperLeg", "LowerLeg", "Foot");
                Turn(side + "Foot", flat * Joints[side + "Foot"].Rotation.Undone());
                Lay(side, "UpperArm", "LowerArm", "Hand");
                LayPalm(side);
                Lay(side, "ThumbMetacarpal", "ThumbProximal", "ThumbDistal");
                foreach (string finger in Fingers) Lay(side, finger + "Proximal", finger + "Intermediate", finger + "Distal");
            }
        }

        void Lay(string side, params string[] parts)
        {
            string[] chain = parts.Select(part => side + part).Where(Joints.ContainsKey).ToArray();
            for (int index = 1; index < chain.Length; index++)
            {
                Vector3 wanted = ActorsWay(chain[index - 1], chain[index]);
                if (wanted.Length() > NoLengthM)
                    Turn(chain[index - 1], Turns.Shortest(Way(chain[index - 1], chain[index]), wanted));
            }
        }

        /// <summary>A direction leaves the roll open. The knuckles settle it, and the forearm takes it.</summary>
        void LayPalm(string side)
        {
            string[] knuckles = Fingers.Select(finger => side + finger + "Proximal").Where(Joints.ContainsKey).ToArray();
            if (knuckles.Length < 2) return;
            string hand = side + "Hand", forearm = side + "LowerArm", first = knuckles[0], last = knuckles.Last();
            Quaternion turn = Turns.Axes(ActorsWay(hand, knuckles[1]), ActorsWay(last, first))
                * Turns.Axes(Way(hand, knuckles[1]), Way(last, first)).Undone();
            if (float.IsNaN(turn.W)) return; // the knuckles are in one spot
            Quaternion roll = Turns.Twist(turn, Way(forearm, hand));
            Turn(forearm, roll);
            Turn(hand, turn * roll.Undone());
        }

        /// <summary>Turns a bone about its joint, with all that hangs from it.</summary>
        void Turn(string bone, Quaternion turn)
        {
            Vector3 pivot = Joints[bone].Position;
            Cast cast = actor.Cast;
            var moved = new HashSet<int> { Array.IndexOf(cast.Bones, bone) };
            for (int index = 0; index < cast.Bones.Length; index++)
                if (moved.Contains(cast.Parents[index])) moved.Add(index);
            foreach (string name in moved.Select(index => cast.Bones[index]).Where(Joints.ContainsKey))
                Joints[name] = new Placement
                {
                    Position = pivot + turn.Turn(Joints[name].Position - pivot),
                    Rotation = Quaternion.Normalize(turn * Joints[name].Rotation),
                };
        }

        Vector3 Way(string from, string to) => Joints[to].Position - Joints[from].Position;

        Vector3 ActorsWay(string from, string to) => actor.Joints[to] - actor.Joints[from];

        static Vector3 NearestAxis(Vector3 way) =>
            new[] { Vector3.UnitX, Vector3.UnitY, Vector3.UnitZ, -Vector3.UnitX, -Vector3.UnitY, -Vector3.UnitZ }
                .OrderByDescending(axis => Vector3.Dot(axis, way)).First();
    }
}
