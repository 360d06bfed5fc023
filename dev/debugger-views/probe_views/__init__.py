"""Views of probe's types: one decoding, and an adapter each for GDB and LLDB."""
