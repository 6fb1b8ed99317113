#define FILE_NUMBER 2
#include "names.h"

ANYGPU_EXPORT_AS(second, same<int>);
