/* Cooperative groups for the CPU builds. */
#include "../groups/tile.h"
