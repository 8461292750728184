// UnityEngine's animation, meshes and audio. What is internal is for the player to set up.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Player")]

namespace UnityEngine
{
    public enum HumanBodyBones
    {
        Hips, LeftUpperLeg, RightUpperLeg, LeftLowerLeg, RightLowerLeg, LeftFoot, RightFoot, Spine, Chest, Neck, Head,
        LeftShoulder, RightShoulder, LeftUpperArm, RightUpperArm, LeftLowerArm, RightLowerArm, LeftHand, RightHand,
        LeftToes, RightToes, LeftEye, RightEye, Jaw, LeftThumbProximal, LeftThumbIntermediate, LeftThumbDistal,
        LeftIndexProximal, LeftIndexIntermediate, LeftIndexDistal, LeftMiddleProximal, LeftMiddleIntermediate,
        LeftMiddleDistal, LeftRingProximal, LeftRingIntermediate, LeftRingDistal, LeftLittleProximal,
        LeftLittleIntermediate, LeftLittleDistal, RightThumbProximal, RightThumbIntermediate, RightThumbDistal,
        RightIndexProximal, RightIndexIntermediate, RightIndexDistal, RightMiddleProximal, RightMiddleIntermediate,
        RightMiddleDistal, RightRingProximal, RightRingIntermediate, RightRingDistal, RightLittleProximal,
        RightLittleIntermediate, RightLittleDistal, UpperChest, LastBone,
    }

    public struct SkeletonBone { public string name; public Vector3 position; public Quaternion rotation; }
    public struct HumanDescription { public SkeletonBone[] skeleton; }
    public class Avatar : Object { public HumanDescription humanDescription { get; internal set; } }
    public enum AnimatorCullingMode { AlwaysAnimate }
    public sealed class AnimationClip : Object { public float frameRate { get; set; } }

    public class Animator : Component
    {
        internal readonly Dictionary<HumanBodyBones, Transform> Bones = new Dictionary<HumanBodyBones, Transform>();
        public Avatar avatar { get; set; }
        public bool isHuman => Bones.Count > 0;
        public bool hasTransformHierarchy => true;
        public AnimatorCullingMode cullingMode { get; set; }
        public Transform GetBoneTransform(HumanBodyBones humanBoneId) => Bones.ContainsKey(humanBoneId) ? Bones[humanBoneId] : null;
    }

    public sealed class Mesh : Object
    {
        internal string[] Shapes = new string[0];
        public int blendShapeCount => Shapes.Length;
        public string GetBlendShapeName(int shapeIndex) => Shapes[shapeIndex];
        public int GetBlendShapeFrameCount(int shapeIndex) => 1;
        public float GetBlendShapeFrameWeight(int shapeIndex, int frameIndex) => new[] { 100f }[frameIndex];
    }

    public class SkinnedMeshRenderer : Component
    {
        internal readonly Dictionary<string, float> Weights = new Dictionary<string, float>();
        public Mesh sharedMesh { get; set; }
        public void SetBlendShapeWeight(int index, float value) => Weights[sharedMesh.Shapes[index]] = value;
    }

    public sealed class AudioClip : Object
    {
        internal float[] Data;
        public static AudioClip Create(string name, int lengthSamples, int channels, int frequency, bool stream) =>
            new AudioClip { Data = new float[lengthSamples * channels] };
        public bool SetData(float[] data, int offsetSamples) { data.CopyTo(Data, offsetSamples); return true; }
    }

    public sealed class AudioSource : Component
    {
        public AudioClip clip { get; set; }
        public bool loop { get; set; }
        public bool playOnAwake { get; set; }
        public bool spatializePostEffects { get; set; }
        public float spatialBlend { get; set; }
        public float minDistance { get; set; }
        public bool isPlaying { get; private set; }
        public void Play() => isPlaying = true;
        public void Stop() => isPlaying = false;
    }

    public sealed class AudioSettings
    {
        public delegate void AudioConfigurationChangeHandler(bool deviceWasChanged);
        public static event AudioConfigurationChangeHandler OnAudioConfigurationChanged { add { } remove { } }
        public static int outputSampleRate => 48000;
        public static void GetDSPBufferSize(out int bufferLength, out int numBuffers) { bufferLength = 1024; numBuffers = 4; }
    }
}
