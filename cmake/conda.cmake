# Takes the compiler and every library from one conda environment. It comes before project().
set(LOCKSTEP_CONDA_PREFIX "" CACHE PATH "The conda environment to build with; empty for the system")

if(LOCKSTEP_CONDA_PREFIX)
  file(GLOB compiler ${LOCKSTEP_CONDA_PREFIX}/bin/*-conda-linux-gnu-g++)
  set(CMAKE_CXX_COMPILER ${compiler} CACHE FILEPATH "")
  set(CMAKE_PREFIX_PATH ${LOCKSTEP_CONDA_PREFIX})
  set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
  set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
  set(ENV{PKG_CONFIG_LIBDIR} ${LOCKSTEP_CONDA_PREFIX}/lib/pkgconfig)
endif()
