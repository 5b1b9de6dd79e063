{ A unit that the compiler finds beside its program. }
unit Greeting;

interface

procedure Greet;

implementation

procedure Greet;
begin
  WriteLn({$ifdef LOUD} 'HELLO' {$else} 'hello' {$endif});
end;

end.
