using System;
using System.Numerics;

namespace Offbook.Core
{
    /// <summary>One binary frame. Only the actors that are asked for are decoded.</summary>
    public sealed class Frame
    {
        const int HeaderBytes = 48, HipsBytes = 12, RotationBytes = 8, WeightBytes = 2;

        public readonly Cast Cast;
        readonly byte[] data;

        public Frame(byte[] data, Cast cast)
        {
            this.data = data;
            Cast = cast;
        }

        public bool IsCut => (data[3] & 1) != 0;
        public long Tick => BitConverter.ToInt64(data, 8);
        public double TimeS => BitConverter.ToDouble(data, 16);
        public double WallClockS => BitConverter.ToDouble(data, 24);

        public Vector3 Hips(int actor)
        {
            int at = Start(actor);
            return Handedness.Point(Single(at), Single(at + 4), Single(at + 8));
        }

        public Quaternion Rotation(int actor, int bone)
        {
            int at = Start(actor) + HipsBytes + RotationBytes * bone;
            return Quaternion.Normalize(Handedness.Rotation(Unit(at), Unit(at + 2), Unit(at + 4), Unit(at + 6)));
        }

        public float FaceWeight(int actor, int channel) =>
            Unit(Start(actor) + HipsBytes + RotationBytes * Cast.Bones.Length + WeightBytes * channel);

        int Start(int actor) => HeaderBytes + actor * BitConverter.ToInt32(data, 36);

        float Single(int at) => BitConverter.ToSingle(data, at);

        float Unit(int at) => BitConverter.ToInt16(data, at) / (float)short.MaxValue;
    }
}
