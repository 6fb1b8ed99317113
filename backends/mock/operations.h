/* The mock's entries in the table of a backend, which says what each does. They take the lock themselves. */
#ifndef ANYGPU_MOCK_OPERATIONS_H
#define ANYGPU_MOCK_OPERATIONS_H

#include "src/backend.h"

/* anygpu__mock_NAME has the type of the table's NAME. */
#define DECLARE_OPERATION(name) __typeof__(*anygpu__mock_backend.name) anygpu__mock_##name;
BACKEND_OPERATIONS(DECLARE_OPERATION)

#endif
