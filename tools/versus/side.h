/* The two versions that are compared. */
#pragma once

enum side_index { BASE, NEW, SIDE_COUNT };

static inline enum side_index other_side(enum side_index side)
{
    return side == BASE ? NEW : BASE;
}

static inline const char *side_title(enum side_index side)
{
    return side == BASE ? "BASE" : "NEW";
}

static inline const char *side_folder_name(enum side_index side)
{
    return side == BASE ? "base" : "new";
}
