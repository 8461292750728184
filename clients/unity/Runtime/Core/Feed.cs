using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Offbook.Core
{
    /// <summary>Sorts a server's messages into frames, sound and events. It knows no socket.</summary>
    public sealed class Feed
    {
        const int Wire = 1;
        const int MostEvents = 20000; // they pile up while the editor is paused

        public readonly FrameBuffer Frames = new FrameBuffer();
        public readonly StageClock Clock = new StageClock();
        public readonly ConcurrentQueue<JObject> Events = new ConcurrentQueue<JObject>();

        readonly List<Voice> voices = new List<Voice>();
        readonly Dictionary<long, JObject> clips = new Dictionary<long, JObject>();
        JObject hello;
        volatile Cast cast;

        /// <summary>The latest, or null before the hello.</summary>
        public Cast Cast => cast;

        public void Add(Voice voice)
        {
            lock (voices) voices.Add(voice);
        }

        public void Remove(Voice voice)
        {
            lock (voices) voices.Remove(voice);
        }

        /// <summary>The next server may be another run, with another clock.</summary>
        public void Forget()
        {
            cast = null;
            Frames.Clear();
            clips.Clear();
            Silence(null, double.NegativeInfinity);
        }

        public void TakeText(string text, double localS)
        {
            // A line of dialogue that looks like a date stays text.
            var reader = new JsonTextReader(new StringReader(text)) { DateParseHandling = DateParseHandling.None };
            JObject message = JObject.Load(reader);
            switch ((string)message["event"])
            {
                case "hello":
                    if ((int)message["wire"] != Wire)
                        throw new NotSupportedException($"It speaks wire {message["wire"]}, not {Wire}. Update this package.");
                    hello = message;
                    cast = new Cast(hello, message);
                    break;
                case "cast":
                    cast = new Cast(hello, message);
                    break;
                case "audio.clip":
                    Announce(message);
                    break;
                case "audio.silenced":
                    Silence((string)message["utterance"], localS);
                    break;
            }
            Events.Enqueue(message);
            JObject dropped;
            if (Events.Count > MostEvents) Events.TryDequeue(out dropped);
        }

        public void TakeBinary(byte[] message, double localS)
        {
            JObject clip;
            if (message[1] == 'B')
            {
                var frame = new Frame(message, cast);
                Clock.Follow(frame.TimeS, frame.WallClockS, localS);
                Frames.Add(frame);
            }
            else if (message[1] == 'A' && clips.TryGetValue(Sound.ClipOf(message), out clip))
            {
                var sound = new Sound(message, (string)clip["utterance"]);
                lock (voices)
                    foreach (Voice voice in voices)
                        if (cast.Find(voice.Actor)?.Id == (string)clip["actor"]) voice.Add(sound, Clock.StageS(localS));
            }
        }

        void Announce(JObject clip)
        {
            double nowS = (double)clip["time"];
            foreach (var old in clips.Where(pair => (double)pair.Value["start"] + (double)pair.Value["seconds"] < nowS).ToList())
                clips.Remove(old.Key);
            clips[(long)clip["clip"]] = (JObject)clip.DeepClone(); // the event itself goes to other people's code
        }

        void Silence(string utterance, double localS)
        {
            lock (voices)
                foreach (Voice voice in voices) voice.Silence(utterance, localS);
        }
    }
}
