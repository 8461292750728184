using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Offbook.Core
{
    /// <summary>A server, shared by all who give the same address and token. Use it from one thread.</summary>
    public sealed class Connection
    {
        const int DefaultPort = 8760, LongestName = 64;
        const double StalledS = 1;
        static readonly Dictionary<Uri, Connection> Shared = new Dictionary<Uri, Connection>();

        public readonly Feed Feed = new Feed();

        /// <summary>Every event of the stage, raised from <see cref="Poll"/>.</summary>
        public event Action<JObject> EventReceived;

        readonly Uri uri;
        readonly Link link;
        readonly Dictionary<object, string> wanted = new Dictionary<object, string>();
        string[] asked;
        bool subscribed;
        int users;

        Connection(Uri uri)
        {
            this.uri = uri;
            link = new Link(uri, Feed);
        }

        /// <summary>Why no frames come, or null if they do.</summary>
        public string Problem =>
            link.Problem ?? (link.SilentS > StalledS ? $"The server at {uri.Authority} has stopped sending." : null);

        /// <summary>Pair each call with one of <see cref="Release"/>.</summary>
        /// <param name="address">A host, a host and port, or the address that the server printed.</param>
        /// <exception cref="FormatException">It is none of those.</exception>
        public static Connection Acquire(string address, string token)
        {
            Uri uri = SocketAddress(address.Trim(), token.Trim());
            if (!Shared.ContainsKey(uri)) Shared[uri] = new Connection(uri);
            Shared[uri].users++;
            return Shared[uri];
        }

        public void Release()
        {
            if (--users > 0) return;
            Shared.Remove(uri);
            link.Close();
        }

        /// <summary>Frames hold only the actors that someone wants. Null wants none.</summary>
        public void Want(object wanter, string actor)
        {
            string before;
            wanted.TryGetValue(wanter, out before);
            if (actor == before) return;
            if (actor == null) wanted.Remove(wanter);
            else wanted[wanter] = actor;
            subscribed = false;
        }

        public void Poll()
        {
            JObject message;
            while (Feed.Events.TryDequeue(out message))
            {
                string kind = (string)message["event"];
                if (kind == "hello") asked = null;
                if (kind == "hello" || kind == "cast") subscribed = false; // a display name may have a new owner
                EventReceived?.Invoke(message);
            }
            if (!subscribed && link.Problem == null) subscribed = Subscribe();
        }

        /// <summary>A cue or a list of them. False if there is no server to send it to.</summary>
        public bool Send(JToken cues)
        {
            byte[] text = Encoding.UTF8.GetBytes(cues.ToString(Formatting.None));
            if (text.Length >= Link.MostMessageBytes)
                throw new ArgumentException("A message holds at most 4 MB. Send long audio in parts, with `append`.");
            return link.Send(text);
        }

        bool Subscribe()
        {
            Cast cast = Feed.Cast;
            // The server would refuse the whole list for one name that no actor can have.
            string[] ids = wanted.Values.Select(name => cast?.IdOf(name) ?? name.Trim())
                .Where(id => id != "" && id.Length <= LongestName).Distinct().ToArray();
            if (asked != null && asked.SequenceEqual(ids)) return true;
            var wish = new JObject { { "actors", new JArray(ids.AsEnumerable()) }, { "others", "names" } };
            if (!Send(new JObject { { "subscribe", wish } })) return false;
            asked = ids;
            return true;
        }

        static Uri SocketAddress(string address, string token)
        {
            bool bare = !address.Contains("://");
            Uri given;
            if (!Uri.TryCreate(bare ? "offbook://" + address : address, UriKind.Absolute, out given) || given.Host == "")
                throw new FormatException($"\"{address}\" is not an address. Give one like 127.0.0.1:{DefaultPort}.");
            string scheme = given.Scheme == "https" || given.Scheme == "wss" ? "wss" : "ws";
            string query = token != "" ? "token=" + Uri.EscapeDataString(token) : given.Query.TrimStart('?');
            // A gateway or a proxy serves a stage under a path.
            string prefix = Regex.Replace(given.AbsolutePath, @"/(ws|index\.html)?$", "");
            int port = given.Port < 0 ? DefaultPort : given.Port;
            return new Uri($"{scheme}://{given.Host}:{port}{prefix}/ws?audio=1&{query}");
        }
    }
}
