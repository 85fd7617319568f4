find_package(CLI11 REQUIRED)
find_library(STRIATE_CSV csv REQUIRED)

foreach(name IN ITEMS bubbles colour_ica ica independent_subspaces measure_filters paired_energies
                      quadratic_ica separate slow_features spatiotemporal_ica temporal_coherence
                      topographic_ica video_controls)
  striate_program(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE CLI11::CLI11 "${STRIATE_CSV}")
endforeach()
