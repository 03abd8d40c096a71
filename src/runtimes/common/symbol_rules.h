#pragma once

// Tells reports what an engine's native functions do, by the prefixes of their demangled names.

#include <jitscope/jitscope.h>

#include <initializer_list>

namespace jitscope::runtimes {

using Prefixes = std::initializer_list<const char*>;

// Counts time below these functions as `activity`. `scope` goes before each prefix.
void classify(jitscope_activity activity, const char* scope, Prefixes prefixes);
void explain(const char* advice, Prefixes prefixes);

}  // namespace jitscope::runtimes
