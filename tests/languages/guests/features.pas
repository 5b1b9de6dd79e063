{ Objects, interfaces, nested routines, files, and each way that an exception starts. }
program Features;

{$mode objfpc}{$H+}{$R+}{$Q+}

uses SysUtils, Classes, Math, Greeting;

type
  IShape = interface
    function Area(Scale: Single; A, B, C: Integer; D: Double): Double;
  end;
  TCircle = class(TInterfacedObject, IShape)
    function Area(Scale: Single; A, B, C: Integer; D: Double): Double; virtual;
    destructor Destroy; override;
  end;
  TColour = (Red, Green, Blue);

function TCircle.Area(Scale: Single; A, B, C: Integer; D: Double): Double;
begin
  Result := Pi * Sqr(Scale) + A + B * C + D;
end;

destructor TCircle.Destroy;
begin
  WriteLn('destroyed');
  inherited;
end;

procedure Dive(Depth: Integer);
var
  Shape: IShape;
  Total: Int64;

  procedure Add(N: Int64);
  begin
    Total := Total + N shl 33 div 7;
  end;

begin
  Shape := TCircle.Create;
  Total := 1;
  try
    Add(Depth);
    if Depth = 0 then
      raise EInOutError.CreateFmt('area %.4f', [Shape.Area(1.5, 1, 2, 3, 0.25)]);
    Dive(Depth - 1);
  finally
    WriteLn('leaving ', Depth, ' ', Total);
  end;
end;

procedure Provoke(Kind: Integer);
var
  Numbers: array of Integer = nil;
begin
  SetLength(Numbers, 2);
  case Kind of
    0: Dive(2);
    1: Numbers[Kind + 1] := 1;
    2: WriteLn(Kind div Numbers[0]);
    3: WriteLn(StrToFloat('x'));
    4: WriteLn((TObject.Create as TCircle).ClassName);
    5: WriteLn(High(SizeInt) + SizeInt(Kind));
    6: WriteLn(FloatToStr(Power(2, Kind / 4)), Round(Kind / 4), Trunc(-Kind / 4), Sin(Kind):12:8);
  end;
end;

var
  Kind: Integer;
  Lines: TStringList;
  Colour: TColour;
begin
  Greet;
  for Kind := 0 to 6 do
    try
      Provoke(Kind);
    except
      on Error: Exception do WriteLn(Error.ClassName, ': ', Error.Message);
    end;
  Lines := TStringList.Create;
  for Colour in [Red, Blue] do
    WriteLn(Colour);
  Lines.CommaText := 'pear,apple,fig';
  Lines.Sort;
  Lines.SaveToFile('fruit');
  Lines.Clear;
  Lines.LoadFromFile('fruit');
  WriteLn(UpperCase(Lines.CommaText), DeleteFile('fruit'));
  Flush(Output);
  raise Exception.Create('unhandled');
end.
