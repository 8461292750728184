using System;

namespace Offbook.Core
{
    /// <summary>One message of speech samples, and its place on the stage clock.</summary>
    public sealed class Sound
    {
        const int HeaderBytes = 24;

        public readonly string Utterance;
        public readonly int SampleRate;
        public readonly double StartS;
        readonly short[] samples;

        public Sound(byte[] message, string utterance)
        {
            Utterance = utterance;
            SampleRate = BitConverter.ToInt32(message, 12);
            StartS = BitConverter.ToDouble(message, 16);
            samples = new short[(message.Length - HeaderBytes) / sizeof(short)];
            Buffer.BlockCopy(message, HeaderBytes, samples, 0, samples.Length * sizeof(short));
        }

        public double EndS => StartS + samples.Length / (double)SampleRate;

        public static long ClipOf(byte[] message) => BitConverter.ToUInt32(message, 4);

        /// <summary>A cubic through the samples. It is zero outside them, so that neighbours add up with no seam.</summary>
        public float At(double stageS)
        {
            double place = (stageS - StartS) * SampleRate;
            if (place <= -2 || place >= samples.Length + 1) return 0;
            int index = (int)Math.Floor(place);
            float t = (float)(place - index);
            float a = Sample(index - 1), b = Sample(index), c = Sample(index + 1), d = Sample(index + 2);
            return b + 0.5f * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
        }

        float Sample(int index) => index >= 0 && index < samples.Length ? samples[index] / 32768f : 0;
    }
}
