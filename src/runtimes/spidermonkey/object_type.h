#pragma once

#include <js/ArrayBuffer.h>
#include <js/Object.h>

#include <string>

namespace jitscope::spidermonkey {

// Close to size_of(), and cheap enough to ask of every object. It sets an object's chance, not its weight.
uint64_t rough_size_of(JSObject* object);

// With the slots, elements and contents that it has now.
uint64_t size_of(JSObject* object);

// The name of its prototype's own `constructor`, or "". It runs no script, but may collect.
std::string constructor_name(JSContext* engine, JS::HandleObject object);

}  // namespace jitscope::spidermonkey
