#include "common/symbol_rules.h"

#include <string>

namespace jitscope::runtimes {

void classify(jitscope_activity activity, const char* scope, Prefixes prefixes) {
  for (const char* prefix : prefixes)
    jitscope_classify_symbols((std::string(scope) + prefix).c_str(), activity);
}

void explain(const char* advice, Prefixes prefixes) {
  for (const char* prefix : prefixes) jitscope_explain_symbols(prefix, advice);
}

}  // namespace jitscope::runtimes
