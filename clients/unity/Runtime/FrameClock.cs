using Offbook.Core;
using UnityEngine;

namespace Offbook
{
    /// <summary>The local time of the frame being drawn: the same for every actor, and as even as Unity's own.</summary>
    internal static class FrameClock
    {
        static readonly Lead UnityOverLocal = new Lead(60, 0.25);
        static int frame = -1;
        static double localS;

        public static double LocalS
        {
            get
            {
                if (frame == Time.frameCount) return localS;
                frame = Time.frameCount;
                return localS = Time.unscaledTimeAsDouble - UnityOverLocal.Read(Time.unscaledTimeAsDouble - StageClock.LocalS);
            }
        }
    }
}
