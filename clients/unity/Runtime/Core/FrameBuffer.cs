using System.Collections.Generic;

namespace Offbook.Core
{
    /// <summary>The latest frames, in order of stage time. Safe from any thread.</summary>
    public sealed class FrameBuffer
    {
        public const float LongestDelayS = 1;

        readonly List<Frame> frames = new List<Frame>();

        public void Add(Frame frame)
        {
            lock (frames)
            {
                // A replay may hold or go back.
                while (frames.Count > 0 && frames[frames.Count - 1].TimeS >= frame.TimeS)
                    frames.RemoveAt(frames.Count - 1);
                frames.Add(frame);
                while (frames.Count > 1 && frames[1].TimeS < frame.TimeS - LongestDelayS)
                    frames.RemoveAt(0);
            }
        }

        public void Clear()
        {
            lock (frames) frames.Clear();
        }

        /// <summary>The frames to blend for that time. They are one and the same at a cut, and past either end.</summary>
        public bool Around(double timeS, out Frame before, out Frame after)
        {
            lock (frames)
            {
                before = after = null;
                if (frames.Count == 0) return false;
                int index = frames.Count - 1;
                while (index > 0 && frames[index].TimeS > timeS) index--;
                before = after = frames[index];
                if (index + 1 < frames.Count && before.TimeS <= timeS) after = frames[index + 1];
                if (after.IsCut || after.Cast != before.Cast) after = before;
                return true;
            }
        }
    }
}
