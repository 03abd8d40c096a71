#pragma once

namespace jitscope::v8 {

// Tells reports which of V8's own functions collect or compile, and what the costly builtins mean.
void describe_symbols();

}  // namespace jitscope::v8
