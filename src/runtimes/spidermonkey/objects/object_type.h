#pragma once

// The sizes and names of SpiderMonkey's objects, for allocation reports and heap snapshots.

#include <js/ArrayBuffer.h>
#include <js/Object.h>
#include <js/UbiNode.h>

#include <string>

namespace jitscope::spidermonkey {

// An estimate of size_of() that is cheap enough for every allocation. It sets an object's chance of being
// sampled, not its reported size.
uint64_t rough_size_of(JSObject* object);

// With the slots, elements and contents that it has now.
uint64_t size_of(const JS::ubi::Node& node);

// The name of its prototype's own `constructor`, or "". It runs no script, but may collect.
std::string constructor_name(JSContext* engine, JS::HandleObject object);

// Empty unless it is a function with a name.
std::string function_name(JSObject* object);

// The first `limit` characters of a linear string, as UTF-8.
std::string start_of(JSString* string, size_t limit);

}  // namespace jitscope::spidermonkey
