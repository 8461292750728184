using System;
using System.Collections.Generic;
using System.Linq;
using Offbook.Core;
using UnityEngine;

namespace Offbook
{
    /// <summary>The bones of a Humanoid, posed as an actor.</summary>
    internal sealed class HumanoidBody
    {
        readonly Transform root;
        readonly Dictionary<string, Transform> bones = new Dictionary<string, Transform>();
        readonly Retargeter retargeter;

        public HumanoidBody(Animator animator, Member actor)
        {
            root = animator.transform;
            // The Avatar remembers the rest pose, whatever the character is doing now.
            ILookup<string, SkeletonBone> remembered =
                (animator.avatar.humanDescription.skeleton ?? new SkeletonBone[0]).ToLookup(bone => bone.name);
            var rest = new Dictionary<string, Placement>();
            foreach (string name in actor.Cast.Bones)
            {
                Transform bone = animator.GetBoneTransform(UnityBone(name));
                if (bone == null) continue;
                bones[name] = bone;
                rest[name] = AtRest(bone, remembered);
            }
            retargeter = new Retargeter(rest, actor);
        }

        public Member Actor => retargeter.Actor;

        /// <summary>Unity's units in a metre of the stage.</summary>
        public float Scale => retargeter.Scale * root.lossyScale.y;

        /// <param name="origin">With `turn`, where the stage lies in the world.</param>
        /// <param name="carryRoot">Whether the GameObject goes along under the hips.</param>
        public void Show(ActorPose pose, BodyParts parts, Vector3 origin, Quaternion turn, bool carryRoot)
        {
            if ((parts & BodyParts.Hips) != 0)
            {
                Vector3 hips = retargeter.HipsPosition(pose).ToUnity() * root.lossyScale.y;
                if (carryRoot)
                    root.SetPositionAndRotation(
                        origin + turn * new Vector3(hips.x, 0, hips.z), turn * Retargeter.Heading(pose).ToUnity());
                bones["hips"].position = origin + turn * hips;
            }
            // World rotations pass over twist bones, and follow a parent that the engine animates.
            foreach (Retargeter.Bone bone in retargeter.Bones)
                if ((parts & bone.Part) != 0)
                    bones[bone.Name].rotation =
                        (bone.Parent == null ? turn : bones[bone.Parent].rotation) * bone.Rotation(pose).ToUnity();
        }

        Placement AtRest(Transform bone, ILookup<string, SkeletonBone> remembered)
        {
            Vector3 position = Vector3.zero;
            Quaternion rotation = Quaternion.identity;
            for (Transform node = bone; node != root; node = node.parent)
            {
                var now = new SkeletonBone { position = node.localPosition, rotation = node.localRotation };
                SkeletonBone local = remembered[node.name].DefaultIfEmpty(now).Last();
                position = local.position + local.rotation * Vector3.Scale(node.localScale, position);
                rotation = local.rotation * rotation;
            }
            return new Placement { Position = position.ToCore(), Rotation = rotation.ToCore() };
        }

        /// <summary>The names are VRM's, but for the thumb's, which are one joint along.</summary>
        static HumanBodyBones UnityBone(string name) =>
            (HumanBodyBones)Enum.Parse(
                typeof(HumanBodyBones),
                name.Replace("ThumbProximal", "ThumbIntermediate").Replace("ThumbMetacarpal", "ThumbProximal"),
                true);
    }
}
