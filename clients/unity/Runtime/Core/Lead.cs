using System;

namespace Offbook.Core
{
    /// <summary>The lead of one clock over another, from readings that a delay can only make too low.</summary>
    public sealed class Lead
    {
        readonly double[] readings;
        readonly double jumpS;
        int latest = -1;

        /// <param name="jumpS">A reading this far from the last one starts afresh.</param>
        public Lead(int kept, double jumpS)
        {
            readings = new double[kept];
            this.jumpS = jumpS;
        }

        /// <summary>Takes a reading, and gives the best of those kept.</summary>
        public double Read(double seconds)
        {
            bool afresh = latest < 0 || Math.Abs(seconds - readings[latest]) > jumpS;
            latest = (latest + 1) % readings.Length;
            double best = seconds;
            for (int index = 0; index < readings.Length; index++)
            {
                if (afresh || index == latest) readings[index] = seconds;
                best = Math.Max(best, readings[index]);
            }
            return best;
        }
    }
}
