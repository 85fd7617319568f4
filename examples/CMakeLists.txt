find_package(CLI11 REQUIRED)
find_library(STRIATE_CSV csv REQUIRED)

foreach(name IN ITEMS ica measure_filters separate spatiotemporal_ica video_controls)
  striate_program(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE CLI11::CLI11 "${STRIATE_CSV}")
endforeach()
