find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  striate_program(${name} "${source}")
  target_link_libraries(${name} PRIVATE CLI11::CLI11)
endforeach()
