// Holds what the input declares, and what its code promises, against the analysis. Each finding is a warning
// on the splicer. Any thread may call these, once for each procedure.
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include "emit/splicer.h"
#include "isa/layout.h"

// Finds missing and wrong tables, unbalanced returns and registers that are not restored.
void check_tables(Splicer *splicer, const Procedure *procedure);

// Finds a procedure that a walk along the layout's frame records would not get through.
void check_frame_pointers(Splicer *splicer, const Procedure *procedure, const FrameLayout *layout);

#endif
