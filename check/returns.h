// What a function owes its caller when it returns, whatever its tables say.
#ifndef CHECK_RETURNS_H
#define CHECK_RETURNS_H

#include "emit/splicer.h"

void check_returns(Splicer *splicer, const Procedure *procedure);

#endif
