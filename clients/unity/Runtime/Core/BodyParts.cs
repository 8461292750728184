using System;
using System.Linq;

namespace Offbook.Core
{
    /// <summary>What an actor moves. The rest is left to the engine.</summary>
    [Flags]
    public enum BodyParts
    {
        None = 0,
        Hips = 1,
        Legs = 2,
        Spine = 4,
        Head = 8,
        Eyes = 16,
        LeftArm = 32,
        RightArm = 64,
        LeftFingers = 128,
        RightFingers = 256,
        Face = 512,
        All = ~0,
    }

    internal static class BodyPart
    {
        public static BodyParts Of(string bone)
        {
            bool left = bone.StartsWith("left", StringComparison.Ordinal);
            if (bone == "hips") return BodyParts.Hips;
            if (Has(bone, "spine", "chest", "upperChest")) return BodyParts.Spine;
            if (Has(bone, "neck", "head", "jaw")) return BodyParts.Head;
            if (Has(bone, "Eye")) return BodyParts.Eyes;
            if (Has(bone, "Leg", "Foot", "Toes")) return BodyParts.Legs;
            if (Has(bone, "Shoulder", "Arm", "Hand")) return left ? BodyParts.LeftArm : BodyParts.RightArm;
            return left ? BodyParts.LeftFingers : BodyParts.RightFingers;
        }

        static bool Has(string bone, params string[] words) => words.Any(word => bone.Contains(word));
    }
}
