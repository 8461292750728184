using System.Linq;
using Offbook.Core;
using UnityEngine;

namespace Offbook
{
    /// <summary>
    /// Sounds a voice through the AudioSource beside it. The source loops a clip of ones, and this multiplies them by the
    /// speech. So its volume, distance and panning apply, without the long buffer of a streamed clip.
    /// </summary>
    [AddComponentMenu("")]
    internal sealed class VoiceOutput : MonoBehaviour
    {
        const int OnesLength = 1024;

        /// <summary>How long after its stage time a sample should be heard.</summary>
        [System.NonSerialized] public volatile float DelayS;

        Voice voice;
        StageClock clock;
        AudioSource source;
        AudioClip ones;
        float[] block = new float[0];
        volatile int sampleRate;
        volatile float latencyS;

        public void Begin(AudioSource through, Voice played, StageClock on)
        {
            source = through;
            voice = played;
            clock = on;
            Play(false);
            AudioSettings.OnAudioConfigurationChanged += Play;
        }

        /// <summary>The ones must never sound by themselves.</summary>
        public void End()
        {
            AudioSettings.OnAudioConfigurationChanged -= Play;
            if (source != null) source.Stop();
            Destroy(ones);
            Destroy(this);
        }

        /// <summary>A change of device stops all sources, and drops the clips that scripts made.</summary>
        void Play(bool deviceWasChanged)
        {
            int blockLength, blocks;
            AudioSettings.GetDSPBufferSize(out blockLength, out blocks);
            sampleRate = AudioSettings.outputSampleRate;
            if (sampleRate <= 0 || source == null) return; // the project has its audio turned off
            latencyS = blockLength * (blocks - 1f) / sampleRate;
            Destroy(ones);
            ones = AudioClip.Create("Offbook voice", OnesLength, 1, sampleRate, false);
            ones.SetData(Enumerable.Repeat(1f, OnesLength).ToArray(), 0);
            source.clip = ones;
            source.loop = true;
            source.spatializePostEffects = true;
            source.Play();
        }

        void OnAudioFilterRead(float[] data, int channels)
        {
            if (sampleRate <= 0) return;
            if (block.Length != data.Length / channels) block = new float[data.Length / channels];
            voice.Read(block, sampleRate, clock, StageClock.LocalS, latencyS - DelayS);
            for (int index = 0; index < data.Length; index++) data[index] *= block[index / channels];
        }
    }
}
