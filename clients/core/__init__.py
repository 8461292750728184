"""What the Blender and Maya clients share. It keeps to the standard library of Python 3.7, Maya 2022's."""
