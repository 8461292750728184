using System;
using System.Numerics;

namespace Offbook.Core
{
    /// <summary>One actor at one moment. It is reused from frame to frame.</summary>
    public sealed class ActorPose
    {
        public Member Member { get; private set; }
        public double TimeS { get; private set; }

        /// <summary>Of the two frames that it lies between.</summary>
        public long TickBefore { get; private set; }
        public long TickAfter { get; private set; }

        public Vector3 Hips { get; private set; }

        /// <summary>Each is from its parent's, and identity in the T-pose.</summary>
        public Quaternion[] Rotations { get; private set; }
        public float[] Face { get; private set; }

        Cast searched;
        string searchedFor;

        /// <summary>False if there is no frame, or the actor is not in it.</summary>
        public bool Read(FrameBuffer frames, string actor, double timeS)
        {
            // When the stage slips, its clock is set back a little. Wait for it, and do not play backwards.
            if (timeS < TimeS && TimeS - timeS < StageClock.JumpS) timeS = TimeS;
            Frame before, after;
            if (!frames.Around(timeS, out before, out after)) return false;
            if (searched != before.Cast || searchedFor != actor) Search(before.Cast, actor);
            if (Member == null) return false;

            TimeS = Math.Min(Math.Max(timeS, before.TimeS), after.TimeS);
            TickBefore = before.Tick;
            TickAfter = after.Tick;
            float share = before == after ? 0 : (float)((TimeS - before.TimeS) / (after.TimeS - before.TimeS));
            int index = Member.Index;
            Hips = Vector3.Lerp(before.Hips(index), after.Hips(index), share);
            for (int bone = 0; bone < Rotations.Length; bone++)
                Rotations[bone] = Quaternion.Slerp(before.Rotation(index, bone), after.Rotation(index, bone), share);
            for (int channel = 0; channel < Face.Length; channel++)
                Face[channel] = (1 - share) * before.FaceWeight(index, channel) + share * after.FaceWeight(index, channel);
            return true;
        }

        void Search(Cast cast, string actor)
        {
            searched = cast;
            searchedFor = actor;
            Member = cast.Find(actor);
            Rotations = new Quaternion[cast.Bones.Length];
            Face = new float[cast.FaceChannels.Length];
        }
    }
}
