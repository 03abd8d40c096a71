#pragma once

#include <jitscope/jitscope.h>

#include <initializer_list>

namespace jitscope::runtimes {

using Prefixes = std::initializer_list<const char*>;

// `scope` goes before each prefix.
void classify(jitscope_activity activity, const char* scope, Prefixes prefixes);
void explain(const char* advice, Prefixes prefixes);

}  // namespace jitscope::runtimes
