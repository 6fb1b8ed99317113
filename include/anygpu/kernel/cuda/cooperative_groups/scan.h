/* reduce and the scans for the CPU builds. */
#include "../../groups/collectives.h"
