project('shapes', 'cpp', default_options: ['cpp_std=c++20', 'warning_level=2', 'werror=true'])
cxx = meson.get_compiler('cpp')
assert(cxx.get_id() == 'clang' and cxx.get_linker_id() == 'ld.bfd')
assert(cxx.has_argument('-Wnon-virtual-dtor') and not (cxx.has_argument('-Wno-nonsense') or cxx.has_argument('-fnonsense')))
assert(cxx.has_header_symbol('vector', 'std::vector<int>') and cxx.sizeof('long') == 8 and not cxx.has_function('nonsense'))

shapes = static_library('shapes', 'shapes.cpp', cpp_pch: 'pch/shapes_pch.h')
executable('main', 'main.cpp', link_with: shapes, dependencies: dependency('threads'))
