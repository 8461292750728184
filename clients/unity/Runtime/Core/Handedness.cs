using System.Numerics;

namespace Offbook.Core
{
    /// <summary>Between the wire's right-handed space and Unity's, either way. All else here is in Unity's.</summary>
    public static class Handedness
    {
        public static Vector3 Point(float x, float y, float z) => new Vector3(-x, y, z);

        public static Quaternion Rotation(float x, float y, float z, float w) => new Quaternion(x, -y, -z, w);

        public static float Heading(float degrees) => -degrees;
    }
}
