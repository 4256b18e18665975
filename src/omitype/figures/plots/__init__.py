"""Plots that draw on any matplotlib axes, from tables and colours.

They label their own rows, columns and scales, in the type of matplotlib's current settings. Sizes, titles and keys are
left to the caller. What depends on room, such as turning labels upright, is settled by the axes' size at the call.
"""
