using System;
using System.Numerics;

namespace Offbook.Core
{
    internal static class Turns
    {
        public static Vector3 Turn(this Quaternion turn, Vector3 vector) => Vector3.Transform(vector, turn);

        public static Quaternion Undone(this Quaternion turn) => Quaternion.Conjugate(turn);

        /// <summary>The least turn from one direction to another.</summary>
        public static Quaternion Shortest(Vector3 from, Vector3 to)
        {
            Vector3 axis = Vector3.Cross(from, to);
            float angle = (float)Math.Atan2(axis.Length(), Vector3.Dot(from, to));
            // Parallel directions give no axis. The limbs that could be opposite lie along X or Y.
            return Quaternion.CreateFromAxisAngle(axis.Length() > 1e-12f ? Vector3.Normalize(axis) : Vector3.UnitZ, angle);
        }

        /// <summary>The turn that takes +X exactly to one direction, and +Y as near as it can to another.</summary>
        public static Quaternion Axes(Vector3 x, Vector3 nearY)
        {
            x = Vector3.Normalize(x);
            Vector3 z = Vector3.Normalize(Vector3.Cross(x, nearY)), y = Vector3.Cross(z, x);
            var rows = new Matrix4x4(x.X, x.Y, x.Z, 0, y.X, y.Y, y.Z, 0, z.X, z.Y, z.Z, 0, 0, 0, 0, 1);
            return Quaternion.CreateFromRotationMatrix(rows);
        }

        /// <summary>The part of a turn that is about an axis.</summary>
        public static Quaternion Twist(Quaternion turn, Vector3 axis)
        {
            axis = Vector3.Normalize(axis);
            return Quaternion.Normalize(new Quaternion(axis * Vector3.Dot(axis, new Vector3(turn.X, turn.Y, turn.Z)), turn.W));
        }
    }
}
