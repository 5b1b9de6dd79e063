// The numbers of the class file format (JVMS chapter 4) that reading and writing share.
#pragma once

#define CLASS_MAGIC 0xcafebabeU
#define OBJECT_CLASS "java/lang/Object"
#define THROWABLE_CLASS "java/lang/Throwable"

// Major versions.
enum {
    JAVA_1 = 45,
    JAVA_1_4 = 48,
    JAVA_5,
    JAVA_6,
    JAVA_7,
    JAVA_8,
    JAVA_9,
    JAVA_11 = 55,
    JAVA_12,
    JAVA_16 = 60,
    JAVA_17
};

enum {
    CLASS_VERSION = JAVA_17,
    DIMENSION_LIMIT = 255,
    PARAMETER_LIMIT = 255, // in slots, with `this`
    CLASS_LIMIT = 65535,   // on pool entries, members, bytes of a text and bytes of a method
};

typedef enum {
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT,
    CONSTANT_LONG,
    CONSTANT_DOUBLE,
    CONSTANT_CLASS,
    CONSTANT_STRING,
    CONSTANT_FIELD,
    CONSTANT_METHOD,
    CONSTANT_INTERFACE_METHOD,
    CONSTANT_NAME_AND_TYPE,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE,
    CONSTANT_DYNAMIC,
    CONSTANT_INVOKE_DYNAMIC,
    CONSTANT_MODULE,
    CONSTANT_PACKAGE,
} ConstantTag;

// What a method handle does.
typedef enum {
    HANDLE_GET_FIELD = 1,
    HANDLE_GET_STATIC,
    HANDLE_PUT_FIELD,
    HANDLE_PUT_STATIC,
    HANDLE_INVOKE_VIRTUAL,
    HANDLE_INVOKE_STATIC,
    HANDLE_INVOKE_SPECIAL,
    HANDLE_NEW,
    HANDLE_INVOKE_INTERFACE,
} HandleKind;

enum {
    ACC_PUBLIC = 0x1,
    ACC_PRIVATE = 0x2,
    ACC_PROTECTED = 0x4,
    ACC_STATIC = 0x8,
    ACC_FINAL = 0x10,
    ACC_SUPER = 0x20,
    ACC_SYNCHRONIZED = 0x20,
    ACC_VOLATILE = 0x40,
    ACC_BRIDGE = 0x40,
    ACC_TRANSIENT = 0x80,
    ACC_VARARGS = 0x80,
    ACC_NATIVE = 0x100,
    ACC_INTERFACE = 0x200,
    ACC_ABSTRACT = 0x400,
    ACC_STRICT = 0x800,
    ACC_SYNTHETIC = 0x1000,
    ACC_ANNOTATION = 0x2000,
    ACC_ENUM = 0x4000,
    ACC_MODULE = 0x8000,
};

// An entry of LocalVariableTable: start, length, name, descriptor and slot, in 16 bits each.
enum { VARIABLE_SIZE = 10 };

// The first byte of a stack map frame.
enum {
    FRAME_SAME = 0,       // plus a distance below 64
    FRAME_ONE_ITEM = 64,  // plus a distance below 64
    FRAME_RESERVED = 128, // up to the next
    FRAME_ONE_ITEM_FAR = 247,
    FRAME_SAME_FAR = 251, // less the locals dropped or plus those added, up to 3
    FRAME_FULL = 255,
};

// The type of a local or a stack entry in a frame.
typedef enum {
    ITEM_TOP,
    ITEM_INT,
    ITEM_FLOAT,
    ITEM_DOUBLE,
    ITEM_LONG,
    ITEM_NULL,
    ITEM_UNINITIALIZED_THIS,
    ITEM_OBJECT,
    ITEM_UNINITIALIZED,
} FrameItem;
