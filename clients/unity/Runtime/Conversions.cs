using UnityEngine;

namespace Offbook
{
    /// <summary>The core knows no engine, so it has its own types for the same numbers.</summary>
    internal static class Conversions
    {
        public static Vector3 ToUnity(this System.Numerics.Vector3 v) => new Vector3(v.X, v.Y, v.Z);

        public static Quaternion ToUnity(this System.Numerics.Quaternion q) => new Quaternion(q.X, q.Y, q.Z, q.W);

        public static System.Numerics.Vector3 ToCore(this Vector3 v) => new System.Numerics.Vector3(v.x, v.y, v.z);

        public static System.Numerics.Quaternion ToCore(this Quaternion q) => new System.Numerics.Quaternion(q.x, q.y, q.z, q.w);
    }
}
