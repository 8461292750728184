using System;
using System.Numerics;
using Newtonsoft.Json.Linq;

namespace Offbook.Core
{
    /// <summary>Tells the server where the engine has put an actor, no more often than it needs to hear.</summary>
    public sealed class RootReport
    {
        const double MovingEveryS = 0.03;
        const double StillEveryS = 1; // a `stop` or a new server forgets who owns the root

        public readonly string Actor;
        Vector3 position, forward;
        double sentLocalS = double.NegativeInfinity;

        public RootReport(string actor)
        {
            Actor = actor;
        }

        /// <summary>The fields of a `pose` cue, or null if none is due. Both vectors are in the stage's space.</summary>
        public JObject Due(Vector3 newPosition, Vector3 newForward, double localS)
        {
            bool moved = newPosition != position || newForward != forward;
            if (localS - sentLocalS < (moved ? MovingEveryS : StillEveryS)) return null;
            position = newPosition;
            forward = newForward;
            sentLocalS = localS;
            Vector3 point = Handedness.Point(position.X, position.Y, position.Z);
            float facing = Handedness.Heading((float)(Math.Atan2(forward.X, forward.Z) * 180 / Math.PI));
            return new JObject { { "position", new JArray(point.X, point.Z) }, { "facing", facing } };
        }
    }
}
