using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Newtonsoft.Json.Linq;

namespace Offbook.Core
{
    /// <summary>Who is on stage, and what their frames hold.</summary>
    public sealed class Cast
    {
        public readonly string[] Bones, FaceChannels;
        public readonly int[] Parents;
        public readonly Member[] Members;

        readonly KeyValuePair<string, string>[] names; // by id

        /// <param name="listing">The hello again, or the latest cast event.</param>
        public Cast(JObject hello, JObject listing)
        {
            Bones = hello["bones"].Select(name => (string)name).ToArray();
            FaceChannels = hello["face"].Select(name => (string)name).ToArray();
            Parents = hello["parents"].Select(parent => (int)parent).ToArray();
            Members = listing["actors"].Select((actor, index) => new Member(this, index, actor)).ToArray();
            names = listing["actors"].Concat(listing["others"] ?? new JArray())
                .Select(actor => new KeyValuePair<string, string>((string)actor["id"], (string)actor["name"])).ToArray();
        }

        /// <summary>The ids of all who are on stage, even those whom frames do not hold.</summary>
        public IEnumerable<string> Everyone => names.Select(pair => pair.Key);

        /// <summary>By id, or else by display name, in any case. Null if nobody on stage has it.</summary>
        public string IdOf(string name) =>
            names.FirstOrDefault(pair => pair.Key.Equals(name.Trim(), StringComparison.OrdinalIgnoreCase)).Key
            ?? names.FirstOrDefault(pair => pair.Value.Equals(name.Trim(), StringComparison.OrdinalIgnoreCase)).Key;

        /// <summary>Null if frames do not hold it.</summary>
        public Member Find(string name)
        {
            string id = IdOf(name);
            return Members.FirstOrDefault(member => member.Id == id);
        }
    }

    public sealed class Member
    {
        public readonly Cast Cast;
        public readonly int Index;
        public readonly string Id, Name;

        /// <summary>Where each joint is in the T-pose, from the floor.</summary>
        public readonly Dictionary<string, Vector3> Joints = new Dictionary<string, Vector3>();

        internal Member(Cast cast, int index, JToken actor)
        {
            Cast = cast;
            Index = index;
            Id = (string)actor["id"];
            Name = (string)actor["name"];
            for (int bone = 0; bone < cast.Bones.Length; bone++)
            {
                JToken offset = actor["offsets"][bone];
                Vector3 parent = cast.Parents[bone] < 0 ? Vector3.Zero : Joints[cast.Bones[cast.Parents[bone]]];
                Joints[cast.Bones[bone]] = parent + Handedness.Point((float)offset[0], (float)offset[1], (float)offset[2]);
            }
        }
    }
}
