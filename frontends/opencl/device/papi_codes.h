// The numbers of PAPI's interface. Kernels read this file too.
#pragma once

#define PAPI_VER_CURRENT 0x06000000
#define PAPI_NULL (-1)

#define PAPI_OK 0
#define PAPI_EINVAL (-1)
#define PAPI_ENOMEM (-2)
#define PAPI_ENOEVNT (-7)
#define PAPI_ECNFLCT (-8)
#define PAPI_ENOTRUN (-9)
#define PAPI_EISRUN (-10)
#define PAPI_ENOEVST (-11)

// The preset events. A native one's code is its place in the chip's list, from PAPI_NATIVE_MASK.
#define PAPI_L1_DCM ((int)0x80000000)
#define PAPI_L1_LDM ((int)0x80000017)
#define PAPI_RES_STL ((int)0x80000039)
#define PAPI_TOT_CYC ((int)0x8000003b)
#define PAPI_L1_DCH ((int)0x8000003e)
#define PAPI_FP_OPS ((int)0x80000066)
#define PAPI_NATIVE_MASK 0x40000000
