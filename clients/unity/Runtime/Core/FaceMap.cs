using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;

namespace Offbook.Core
{
    /// <summary>Finds what each of a character's blend shapes should do, by its name.</summary>
    public sealed class FaceMap
    {
        // For a character that lacks the ARKit shapes. The first name that it has is used, mixed from these channels.
        // One with ^ may have no prefix but a mesh's, or "angry" would take the mouth's Fcl_MTH_Angry for the brows.
        // A channel without its side is the mean of both. Shapes that open the mouth are taken out of the jaw's.
        static readonly Recipe[] StandIns =
        {
            new Recipe("jawOpen", "visemeaa ^vaa mtha ^aa ^a mouthopen") { { "jawOpen", 1.5f }, { "mouthClose", -1.5f }, { "mouthFunnel", -0.7f } },
            new Recipe("mouthFunnel", "visemeo ^voh mtho ^oh ^o") { { "mouthFunnel", 1.2f } },
            new Recipe("mouthPucker", "visemeu ^vou mthu ^ou ^u") { { "mouthPucker", 1 } },
            new Recipe("mouthStretchLeft", "visemei ^vih mthi ^ih ^i") { { "mouthStretch", 1 } },
            new Recipe("mouthPressLeft", "visemepp ^vpp") { { "mouthPress", 1.2f } },
            new Recipe("mouthRollLower", "visemeff ^vff") { { "mouthRollLower", 1.2f } },
            new Recipe("eyeBlinkLeft", "eyecloseleft blinkleft") { { "eyeBlinkLeft", 1 } },
            new Recipe("eyeBlinkRight", "eyecloseright blinkright") { { "eyeBlinkRight", 1 } },
            new Recipe("eyeBlinkLeft", "eyesclosed eyeclose ^blink") { { "eyeBlink", 1 } },
            new Recipe("mouthSmileLeft", "mouthsmile mthfun ^happy ^joy") { { "mouthSmile", 0.8f } },
            new Recipe("browDownLeft", "brwangry ^angry") { { "browDown", 0.8f }, { "browInnerUp", -0.8f } },
            new Recipe("browInnerUp", "brwsorrow ^sad ^sorrow") { { "browInnerUp", 0.8f }, { "browOuterUp", -0.8f } },
            new Recipe("browOuterUpLeft", "brwsurprised ^surprised") { { "browOuterUp", 0.8f } },
        };

        sealed class Recipe : Dictionary<string, float>
        {
            public readonly string Replaces;
            public readonly string[] Names;

            public Recipe(string replaces, string names)
            {
                Replaces = replaces;
                Names = names.Split(' ');
            }
        }

        /// <summary>One blend shape that is driven.</summary>
        public sealed class Drive
        {
            public int Shape;
            internal readonly Dictionary<int, float> Shares = new Dictionary<int, float>();

            /// <summary>From 0 to 1.</summary>
            public float Weight(float[] face)
            {
                float sum = 0;
                foreach (var share in Shares) sum += share.Value * face[share.Key];
                return Math.Max(0, Math.Min(1, sum));
            }
        }

        public readonly List<Drive> Drives = new List<Drive>();

        /// <summary>What was found, in words.</summary>
        public readonly string Summary;

        readonly string[] channels;
        readonly HashSet<string>[] endings;

        /// <param name="shapes">The names of the blend shapes of all of the character's meshes.</param>
        public FaceMap(IEnumerable<string> shapes, string[] channels)
        {
            this.channels = channels;
            endings = shapes.Select(Endings).ToArray();
            var found = new HashSet<string>();
            foreach (string channel in channels)
                if (Bind(channel.ToLowerInvariant(), new Dictionary<string, float> { { channel, 1 } })) found.Add(channel);
            int arkit = found.Count;
            foreach (Recipe recipe in StandIns)
                if (!found.Contains(recipe.Replaces) && recipe.Names.Any(name => Bind(name, recipe))) found.Add(recipe.Replaces);
            Summary = found.Count == 0
                ? "The face stays still: no blend shape has an ARKit, viseme or VRM name."
                : $"The face has {arkit} of {channels.Length} ARKit shapes, and {found.Count - arkit} stand-ins.";
        }

        bool Bind(string name, Dictionary<string, float> recipe)
        {
            int before = Drives.Count;
            for (int shape = 0; shape < endings.Length; shape++)
            {
                if (!endings[shape].Contains(name) || Drives.Any(taken => taken.Shape == shape)) continue;
                var drive = new Drive { Shape = shape };
                foreach (var part in recipe)
                {
                    string[] sides = channels.Contains(part.Key) ? new[] { "" } : new[] { "Left", "Right" };
                    foreach (string side in sides) drive.Shares[Array.IndexOf(channels, part.Key + side)] = part.Value / sides.Length;
                }
                Drives.Add(drive);
            }
            return Drives.Count > before;
        }

        /// <summary>What a name may mean, less any prefix: "face.CC_Eye_Blink_L" gives "eyeblinkleft" among others.</summary>
        static HashSet<string> Endings(string shape)
        {
            string own = Regex.Replace(shape, @"^.*\.(?![LlRr]$)", "");
            own = Regex.Replace(Regex.Replace(own, "[_. -][Ll]$", "Left"), "[_. -][Rr]$", "Right");
            string plain = Regex.Replace(own.ToLowerInvariant(), "[^a-z0-9]", "");
            var endings = new HashSet<string> { "^" + plain };
            for (int start = 0; start < plain.Length; start++) endings.Add(plain.Substring(start));
            return endings;
        }
    }
}
