using System.Collections.Generic;
using System.Linq;
using Offbook.Core;
using UnityEngine;

namespace Offbook
{
    /// <summary>The blend shapes of every mesh of a character.</summary>
    internal sealed class BlendShapeFace
    {
        struct Shape
        {
            public SkinnedMeshRenderer Renderer;
            public int Index;
            public float Full; // 100 from an FBX, and 1 from some glTF importers
        }

        readonly List<Shape> shapes = new List<Shape>();
        readonly FaceMap map;

        public BlendShapeFace(Animator character, string[] channels)
        {
            foreach (SkinnedMeshRenderer renderer in character.GetComponentsInChildren<SkinnedMeshRenderer>(true))
            {
                Mesh mesh = renderer.sharedMesh;
                for (int index = 0; mesh != null && index < mesh.blendShapeCount; index++)
                {
                    float full = mesh.GetBlendShapeFrameWeight(index, mesh.GetBlendShapeFrameCount(index) - 1);
                    shapes.Add(new Shape { Renderer = renderer, Index = index, Full = full });
                }
            }
            map = new FaceMap(shapes.Select(shape => shape.Renderer.sharedMesh.GetBlendShapeName(shape.Index)), channels);
        }

        public string Summary => map.Summary;

        public void Show(ActorPose pose)
        {
            foreach (FaceMap.Drive drive in map.Drives)
            {
                Shape shape = shapes[drive.Shape];
                if (shape.Renderer != null) shape.Renderer.SetBlendShapeWeight(shape.Index, shape.Full * drive.Weight(pose.Face));
            }
        }
    }
}
