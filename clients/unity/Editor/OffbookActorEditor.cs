using UnityEditor;

namespace Offbook
{
    [CustomEditor(typeof(OffbookActor))]
    [CanEditMultipleObjects]
    internal sealed class OffbookActorEditor : Editor
    {
        public override bool RequiresConstantRepaint() => EditorApplication.isPlaying;

        public override void OnInspectorGUI()
        {
            var actor = (OffbookActor)target;
            bool trouble = EditorApplication.isPlaying && !actor.IsLive;
            EditorGUILayout.HelpBox(actor.Status, trouble ? MessageType.Warning : MessageType.Info);
            DrawDefaultInspector();
        }
    }
}
