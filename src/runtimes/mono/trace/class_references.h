#pragma once

#include <mono/metadata/class.h>

#include "common/trace/reference_map.h"

namespace jitscope::mono {

// Which words of an object are references, by the fields of its class.
runtimes::ReferenceMap references_of(MonoClass* type);

}  // namespace jitscope::mono
