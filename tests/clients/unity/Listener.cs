// Plays recorded messages through the core on a made-up clock, so that load cannot change the result.
// Each line in is a message or a request for a block, with its local time. Out come the samples, as raw floats.
using System;
using System.IO;
using Newtonsoft.Json.Linq;
using Offbook.Core;

static class Listener
{
    static void Main(string[] arguments)
    {
        var feed = new Feed();
        var voice = new Voice { Actor = arguments[0] };
        feed.Add(voice);
        var block = new float[1024];
        using (var output = new BinaryWriter(new BufferedStream(Console.OpenStandardOutput())))
            for (string line; (line = Console.ReadLine()) != null;)
            {
                JObject step = JObject.Parse(line);
                double localS = (double)step["at"];
                if (step["text"] != null) feed.TakeText((string)step["text"], localS);
                else if (step["bytes"] != null) feed.TakeBinary(Convert.FromBase64String((string)step["bytes"]), localS);
                else
                {
                    voice.Read(block, 48000, feed.Clock, localS, (double)step["ahead"]);
                    foreach (float sample in block) output.Write(sample);
                }
            }
    }
}
