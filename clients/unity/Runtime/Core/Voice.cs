using System;
using System.Collections.Generic;

namespace Offbook.Core
{
    /// <summary>Plays one actor's speech on the stage clock. The network's thread fills it and the audio's reads it.</summary>
    public sealed class Voice
    {
        const double FadeS = 0.02;
        const double FarOffS = 0.08; // further than this from the clock, a line skips to catch up
        const double MostSlew = 0.003; // nearer, it bends its speed by at most this, which is 5 cents
        const double KeptS = 4; // after its end, which is longer than any delay

        sealed class Piece
        {
            public Sound Sound;
            public double SilencedLocalS = double.PositiveInfinity, Gain = 1;
        }

        /// <summary>The id or name of the actor to play.</summary>
        public volatile string Actor = "";

        readonly List<Piece> pieces = new List<Piece>();
        readonly Lead deviceOverLocal = new Lead(64, 0.25); // a device asks for its blocks in bursts
        double deviceS, playheadS;
        bool sounding;

        public void Add(Sound sound, double stageNowS)
        {
            lock (pieces)
            {
                pieces.RemoveAll(piece => piece.Gain == 0 || piece.Sound.EndS < stageNowS - KeptS);
                pieces.Add(new Piece { Sound = sound });
            }
        }

        /// <summary>Ends a line, or with null all. It goes by the local clock, as a replay's may hold or go back.</summary>
        public void Silence(string utterance, double localS)
        {
            lock (pieces)
                foreach (Piece piece in pieces)
                    if (utterance == null || piece.Sound.Utterance == utterance)
                        piece.SilencedLocalS = Math.Min(piece.SilencedLocalS, localS);
        }

        /// <summary>Fills the device's next mono block.</summary>
        /// <param name="aheadS">How far the sound is to run ahead of the stage: its latency, less the picture's.</param>
        public void Read(float[] block, int sampleRate, StageClock clock, double localS, double aheadS)
        {
            double blockS = block.Length / (double)sampleRate;
            double dueLocalS = deviceS - deviceOverLocal.Read(deviceS - localS) + aheadS;
            double errorS = clock.StageS(dueLocalS) - playheadS;
            deviceS += blockS;
            double speed = 1;
            if (sounding && Math.Abs(errorS) < FarOffS) speed += Math.Max(-MostSlew, Math.Min(MostSlew, errorS));
            else playheadS += errorS;

            Array.Clear(block, 0, block.Length);
            sounding = false;
            lock (pieces)
                foreach (Piece piece in pieces)
                {
                    bool due = piece.Sound.StartS < playheadS + 2 * blockS && piece.Sound.EndS > playheadS - blockS;
                    double fadePerSample = dueLocalS >= piece.SilencedLocalS ? 1 / (FadeS * sampleRate) : 0;
                    for (int index = 0; due && index < block.Length; index++)
                    {
                        double gain = Math.Max(0, piece.Gain - index * fadePerSample);
                        block[index] += (float)gain * piece.Sound.At(playheadS + index * speed / sampleRate);
                    }
                    sounding |= due && piece.Gain > 0;
                    piece.Gain = Math.Max(0, piece.Gain - block.Length * fadePerSample);
                }
            playheadS += speed * blockS;
        }
    }
}
