using System.Diagnostics;
using System.Threading;

namespace Offbook.Core
{
    /// <summary>
    /// Stage time, as the frames tell it. Each frame's wall-clock time parts a slip of the stage, which must be
    /// followed, from a delay on the way here, which must not.
    /// </summary>
    public sealed class StageClock
    {
        /// <summary>A change of more than this between two frames is a stall or a seek, and is followed at once.</summary>
        public const double JumpS = 0.1;
        const double ResetS = 2; // of either computer's clock

        readonly Lead serverOverLocal = new Lead(120, ResetS), stageOverServer = new Lead(12, JumpS);
        double stageOverLocalS;

        /// <summary>This computer's steady clock.</summary>
        public static double LocalS => Stopwatch.GetTimestamp() / (double)Stopwatch.Frequency;

        /// <summary>Safe from any thread.</summary>
        public double StageS(double localS) => localS + Volatile.Read(ref stageOverLocalS);

        public void Follow(double stageS, double wallClockS, double arrivedLocalS)
        {
            double leadS = serverOverLocal.Read(wallClockS - arrivedLocalS) + stageOverServer.Read(stageS - wallClockS);
            Volatile.Write(ref stageOverLocalS, leadS);
        }
    }
}
