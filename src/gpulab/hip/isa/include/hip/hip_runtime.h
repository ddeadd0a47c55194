// AMD's header, less one macro that it leaves behind and that libc++ uses as a name.
#pragma once
#include_next <hip/hip_runtime.h>
#undef __local
