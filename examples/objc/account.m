// An account that can't be overdrawn. Build it with `ferry cc -O2 account.m -o account.jar`.
#include <objc/Object.h>
#include <objc/runtime.h>
#include <stdio.h>

@interface Object (Creation)
+ (id)new;
@end

@implementation Object (Creation)
+ (id)new {
    return class_createInstance(self, 0);
}
@end

@interface Overdraft : Object {
    int shortfall;
}
@property int shortfall;
@end

@implementation Overdraft
@synthesize shortfall;
@end

@interface Account : Object {
    int balance;
}
- (int)add:(int)amount;
@end

@implementation Account
- (int)add:(int)amount {
    if (balance + amount < 0) {
        Overdraft *overdraft = [Overdraft new];
        overdraft.shortfall = -(balance + amount);
        @throw overdraft;
    }
    return balance += amount;
}
@end

int main(void) {
    Account *account = [Account new];
    @try {
        printf("Balance: %d\n", [account add:100]);
        printf("Balance: %d\n", [account add:-130]);
    } @catch (Overdraft *overdraft) {
        printf("%s of %d\n", object_getClassName(overdraft), overdraft.shortfall);
    } @finally {
        printf("Closing balance: %d\n", [account add:0]);
    }
    return 0;
}
