using System;
using System.Collections.Concurrent;
using System.IO;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Offbook.Core
{
    /// <summary>Keeps a WebSocket open, off the main thread, and gives all that it hears to a feed.</summary>
    internal sealed class Link
    {
        public const int MostMessageBytes = 4000000;
        const int MostWaiting = 20000;
        static readonly TimeSpan Retry = TimeSpan.FromSeconds(0.5), Patience = TimeSpan.FromSeconds(10);

        readonly Uri uri;
        readonly Feed feed;
        readonly ConcurrentQueue<byte[]> outbox = new ConcurrentQueue<byte[]>();
        readonly SemaphoreSlim toSend = new SemaphoreSlim(0);
        volatile string problem;
        volatile bool closed;
        double heardLocalS;

        public Link(Uri uri, Feed feed)
        {
            this.uri = uri;
            this.feed = feed;
            problem = $"Connecting to {uri.Authority}.";
            Task.Run(new Func<Task>(KeepOpen));
        }

        /// <summary>Null while it is open.</summary>
        public string Problem => problem;

        public double SilentS => StageClock.LocalS - Volatile.Read(ref heardLocalS);

        /// <summary>Nothing is kept for a later server, where it would be stale.</summary>
        public bool Send(byte[] text)
        {
            if (closed || problem != null || outbox.Count >= MostWaiting) return false;
            outbox.Enqueue(text);
            toSend.Release();
            return true;
        }

        /// <summary>What was sent before still goes out.</summary>
        public void Close()
        {
            closed = true;
            toSend.Release();
        }

        async Task KeepOpen()
        {
            while (!closed)
            {
                problem = await Attend();
                feed.Forget();
                await Task.Delay(Retry);
                byte[] stale;
                while (outbox.TryDequeue(out stale)) { }
            }
        }

        /// <summary>One connection, from start to end. Says why it ended.</summary>
        async Task<string> Attend()
        {
            using (var socket = new ClientWebSocket())
            using (var ended = new CancellationTokenSource(Patience))
            {
                bool opened = false;
                try
                {
                    socket.Options.Proxy = null;
                    await socket.ConnectAsync(uri, ended.Token);
                    opened = true;
                    StartSending(socket, ended.Token);
                    await ReceiveAll(socket, ended);
                    return $"The server at {uri.Authority} has stopped. Waiting for it.";
                }
                catch (Exception error) // whatever it was, the cure is to say so and try again
                {
                    string cause = error.GetBaseException().Message;
                    if (opened) return $"Lost the server at {uri.Authority} ({cause}). Trying again.";
                    return $"No server let us in at {uri.Authority} ({cause}). Run `offbook serve`, "
                        + "and check the address, and the token if it printed one.";
                }
                finally
                {
                    ended.Cancel();
                }
            }
        }

        async Task ReceiveAll(ClientWebSocket socket, CancellationTokenSource ended)
        {
            var part = new ArraySegment<byte>(new byte[1 << 16]);
            var message = new MemoryStream();
            while (true)
            {
                ended.CancelAfter(Patience); // frames never stop, so silence is a dead link
                WebSocketReceiveResult received = await socket.ReceiveAsync(part, ended.Token);
                if (received.MessageType == WebSocketMessageType.Close) return;
                message.Write(part.Array, 0, received.Count);
                if (!received.EndOfMessage) continue;

                double nowS = StageClock.LocalS;
                Volatile.Write(ref heardLocalS, nowS);
                problem = null; // before the hello is passed on, so that its listeners can send
                if (received.MessageType == WebSocketMessageType.Binary) feed.TakeBinary(message.ToArray(), nowS);
                else feed.TakeText(Encoding.UTF8.GetString(message.ToArray()), nowS);
                message.SetLength(0);
            }
        }

        /// <summary>A failure here breaks the socket, and so is told by the receiving side.</summary>
        void StartSending(ClientWebSocket socket, CancellationToken ended) => Task.Run(() => SendAll(socket, ended));

        async Task SendAll(ClientWebSocket socket, CancellationToken ended)
        {
            while (true)
            {
                bool last = closed;
                byte[] text;
                while (outbox.TryDequeue(out text))
                    await socket.SendAsync(new ArraySegment<byte>(text), WebSocketMessageType.Text, true, ended);
                if (last) break;
                await toSend.WaitAsync(ended);
            }
            await socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, "", ended);
        }
    }
}
