// Messages of each kind of signature, messages to nil, and exceptions that pass through them.
#include <objc/Object.h>
#include <objc/message.h>
#include <objc/runtime.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    double x, y;
} Point;

@protocol Scaling
- (double)scale:(double)x by:(float)factor;
@end

@interface Base : Object <Scaling>
+ (id)new;
- (Point)at:(long long)x and:(int)y;
- (void)fail:(int)depth;
@end

@implementation Base
+ (void)load {
    puts("load");
}
+ (void)initialize {
    printf("initialize %s\n", class_getName(self));
}
+ (id)new {
    return class_createInstance(self, 0);
}
- (double)scale:(double)x by:(float)factor {
    return x * factor;
}
- (Point)at:(long long)x and:(int)y {
    return (Point){x, y};
}
- (void)fail:(int)depth {
    @try {
        @synchronized(self) {
            if (depth == 0) {
                @throw self;
            }
            [self fail:depth - 1];
        }
    } @finally {
        printf("leaving %d\n", depth);
    }
}
@end

@interface Derived : Base
@end

@implementation Derived
- (double)scale:(double)x by:(float)factor {
    return [super scale:x by:factor] + 1;
}
@end

static double replacement(id self, SEL selector, double x, float factor) { return x - factor; }

static void uncaught(id exception) {
    printf("uncaught %s\n", object_getClassName(exception));
    exit(3);
}

int main(void) {
    Base *base = [Base new], *derived = [Derived new], *volatile nothing = nil;
    Point point = [derived at:1LL << 40 and:7];
    printf("%g %g %g %d\n", [derived scale:2.5 by:4], point.x, point.y, [nothing isEqual:base]);
    printf("%d\n", class_conformsToProtocol([base class], @protocol(Scaling)));
    method_setImplementation(class_getInstanceMethod([base class], @selector(scale:by:)), (IMP)replacement);
    printf("%g\n", [derived scale:2.5 by:4]);
    @try {
        @try {
            [base fail:2];
        } @catch (Derived *wrong) {
            puts("wrong class");
        } @catch (Base *right) {
            puts("again");
            @throw;
        }
    } @catch (id any) {
        printf("caught %d\n", any == base);
    }
    extern void *objc_setUncaughtExceptionHandler(void (*)(id));
    objc_setUncaughtExceptionHandler(uncaught);
    @throw derived;
}
